"""The arc filter cascade of Bergsma and Cherry (2010)."""
