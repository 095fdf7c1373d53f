from cst2lib.cli import main

main(prog_name="cst2")
