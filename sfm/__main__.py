from sfm.cli.main import main

main()
