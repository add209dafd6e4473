from crosslex.cli.main import run

run()
