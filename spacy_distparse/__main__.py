"""`python -m spacy_distparse`, the same as `distparse`."""

from .cli.main import main

if __name__ == "__main__":
    main()
