"""Gazetteers in any format: read, downloaded, merged and prepared."""
