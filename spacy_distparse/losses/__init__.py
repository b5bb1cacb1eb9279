"""Costs and losses as plain functions."""
