from nnplayground.cli import main

main()
