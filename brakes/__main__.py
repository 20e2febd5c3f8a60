from brakes.cli import main

main(prog_name="brakes")
