"""What an author adds to the text: `proofcheck:` comments, and a file of hints beside the document.

files    the file of hints, and `quotes` the text by which one names its formula
use      the hints that bear on a passage, and those that a verdict rests on
lacks    what a step that is not decided would have to be told
guesses  hints that would decide it, each tried before it is offered
"""
