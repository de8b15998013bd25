"""Workbooks: their cells, and what a sheet shows that the workbook library leaves out."""
