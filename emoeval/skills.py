"""Three levels and five dimensions of emotional and social understanding, and the skills in each.

The levels follow EmoBench-M (Hu et al. 2025) and the dimensions the public description of S-Bench.
Which skill an item tests, and where a skill belongs, is our own mapping.
"""

RECOGNITION, UNDERSTANDING, REASONING = LEVELS = (
    "recognition",
    "empathetic understanding",
    "emotional reasoning",
)
MIND, EMOTION, NORMS, INTERPERSONAL, MORAL = DIMENSIONS = (
    "theory of mind",
    "emotion recognition",
    "social norms",
    "interpersonal reasoning",
    "moral judgment",
)

# Each skill's level and dimension, where it has one.
SKILLS = {
    "face": (RECOGNITION, EMOTION),
    "voice": (RECOGNITION, EMOTION),
    "text": (RECOGNITION, EMOTION),
    "picture": (RECOGNITION, EMOTION),
    "fusion": (RECOGNITION, EMOTION),
    "complex states": (UNDERSTANDING, EMOTION),
    "cause": (UNDERSTANDING, ""),
    "intensity": (UNDERSTANDING, EMOTION),
    "change over time": (UNDERSTANDING, EMOTION),
    "culture": (UNDERSTANDING, ""),
    "support strategy": (REASONING, INTERPERSONAL),
    "moral emotion": (REASONING, MORAL),
    "social simulation": (REASONING, INTERPERSONAL),
    "intentions": ("", MIND),
    "false beliefs": ("", MIND),
    "differing decisions": ("", MIND),
    "fitting behaviour": ("", NORMS),
    "etiquette": ("", NORMS),
    "violations": ("", NORMS),
    "relationships": ("", INTERPERSONAL),
    "power": ("", INTERPERSONAL),
    "social strategy": ("", INTERPERSONAL),
    "dilemmas": ("", MORAL),
    "fairness": ("", MORAL),
    "morals across cultures": ("", MORAL),
}


def skill_tags(skill: str) -> dict[str, str]:
    level, dimension = SKILLS[skill]
    tags = {"level": level, "dimension": dimension, "skill": skill}
    return {tag: value for tag, value in tags.items() if value}
