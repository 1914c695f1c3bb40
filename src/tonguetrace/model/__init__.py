"""The model file: a typed card, graphs and statistics, and the migration of earlier formats."""
