"""Read which option a reply chooses, as a person would, and never by guessing.

1. `replies.answer_text` removes what is not the answer, and `unify_markup` normalises the rest.
2. `mentions.py` finds each *mention*: a place that names an option, by its letter or its words.
3. `stances.py` gives each mention a *stance*, which is how firmly the words around it choose that
   option. The patterns for those words are in `wording.py`.
4. `decision.py` runs these stages, and takes the firmest mention, if the reply commits to it.

Every stage keeps the text's length, so a span always points into the raw reply.
"""
