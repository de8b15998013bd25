from hiski_linker.cli.app import main

main()
