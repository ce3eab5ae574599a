"""What users may write: scenarios, parameters and studies. Imports nothing heavy."""
