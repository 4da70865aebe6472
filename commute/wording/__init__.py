"""Every sentence that a study says, in each language."""
