"""At what size does a sample represent the table?"""
