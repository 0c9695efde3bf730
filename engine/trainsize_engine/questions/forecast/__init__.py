"""Where does a learning curve lead?"""
