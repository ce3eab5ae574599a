"""The cases of the validation study. config/cases.yaml holds their references and tolerances."""
