"""Arc filtering (Bergsma and Cherry 2010): rule out implausible arcs before parsing."""
