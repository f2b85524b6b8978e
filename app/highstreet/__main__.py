from highstreet.cli import main

main()
