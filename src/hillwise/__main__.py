from hillwise.cli.app import main

main()
