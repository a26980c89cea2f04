"""Weather files, forecasts and typical years as clean hours."""
