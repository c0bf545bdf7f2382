"""Learning by asking: the questions, the learners that choose them, and the session."""
