"""The stack_lstm_parser component."""
