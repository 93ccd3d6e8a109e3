"""Which skills does this task need?"""
