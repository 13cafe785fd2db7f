# @package _global_
# Leaves the vectors to the recipe.
