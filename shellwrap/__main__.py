from shellwrap.cli.entry import main

main()
