"""Making the accurate model of many languages, and a pipeline for each of them."""
