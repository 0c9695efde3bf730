"""Has enough been collected to know that size for the population?"""
