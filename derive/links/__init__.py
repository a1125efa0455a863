"""Why a true link in a student's work holds, and whether the links add up to the goal."""
