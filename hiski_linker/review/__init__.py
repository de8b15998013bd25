"""The review page: a local web application over a Project."""
