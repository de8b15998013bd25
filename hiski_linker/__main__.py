"""`python -m hiski_linker`."""

from hiski_linker.cli.app import main

main()
