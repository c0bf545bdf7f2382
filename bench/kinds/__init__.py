"""Made-up kinds of plan, each written as its true rules and a way to draw its facts."""
