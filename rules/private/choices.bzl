"""Errors for a value that is not among the choices."""

visibility("//...")

_MOST_CHOICES_LISTED = 24
_NEAREST_LISTED = 5

def check_choices(attribute, values, choices):
    """Fails on the first value that is not a choice, suggesting the nearest.

    Args:
        attribute: The name to blame.
        values: Strings.
        choices: The valid ones.
    """
    for value in [value for value in values if value not in choices]:
        nearest = sorted(choices, key = lambda choice: _edit_distance(value.lower(), choice.lower()))  # buildifier: disable=uninitialized
        if len(choices) > _MOST_CHOICES_LISTED:
            others = "Other near ones: " + ", ".join(nearest[1:_NEAREST_LISTED])
        else:
            others = "The choices: " + ", ".join(choices)
        fail("`%s` cannot hold `%s`. Did you mean `%s`? %s." % (attribute, value, nearest[0], others))

def _edit_distance(a, b):
    row = list(range(len(b) + 1))
    for i in range(len(a)):
        above, row = row, [i + 1]
        for j in range(len(b)):
            row.append(min(above[j + 1] + 1, row[j] + 1, above[j] + int(a[i] != b[j])))
    return row[-1]
