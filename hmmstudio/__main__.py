from hmmstudio.cli.main import main

main()
