"""The steps of project.yml that are not training: assets, configs and packaging."""
