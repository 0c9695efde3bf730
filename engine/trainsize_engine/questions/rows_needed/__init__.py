"""How many rows do the models need?"""
