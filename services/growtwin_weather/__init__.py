"""The weather service: station samples and forecasts in, clean hours out."""
