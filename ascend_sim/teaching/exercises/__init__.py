"""Exercises and quizzes: declaring them, and grading answers. The format is described in docs/writing-lessons.md."""

from ascend_sim.teaching.exercises.declaration import BLANK, Exercise, ExerciseError, Wrong, edited
from ascend_sim.teaching.exercises.grading import grade
from ascend_sim.teaching.exercises.quizzes import Question, Quiz
from ascend_sim.teaching.exercises.results import Grade

__all__ = ["BLANK", "Exercise", "ExerciseError", "Grade", "Question", "Quiz", "Wrong", "edited", "grade"]
