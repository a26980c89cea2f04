"""The twin service: steps every greenhouse each hour."""
