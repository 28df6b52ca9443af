"""Maxima and minima: stationarity, multipliers, bounds, kinks and quotients of forms."""
