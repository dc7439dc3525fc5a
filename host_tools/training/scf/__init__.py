"""Stacked correlation filters, for any planes (batch, N, height, width) with zero shift at [0, 0].

Sections and figures are those of Smereka, Boddeti, Vijaya Kumar and Rodriguez, "Stacked Correlation
Filters for Biometric Verification".
"""
