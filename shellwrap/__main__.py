from shellwrap.cli.launcher import main

main()
