"""One module for each file of rules, with a function for each rule: its stage.

A stage takes what the rule's command names, and returns files by path. It makes its imports inside itself, so that a
job loads only what it uses, and an edit reruns only the stages whose imports reach it.
"""
