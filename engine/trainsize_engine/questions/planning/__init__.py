"""How many rows should a study plan for, with no data yet?"""
