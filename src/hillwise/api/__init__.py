"""What users call. The command line calls nothing else."""
