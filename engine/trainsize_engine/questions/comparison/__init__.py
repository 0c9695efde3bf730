"""How good is a classifier, and which is better?"""
