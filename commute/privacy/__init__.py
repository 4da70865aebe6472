"""The one step between a study's figures and anything that is shown or written."""
