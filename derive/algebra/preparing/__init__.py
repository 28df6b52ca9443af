"""What is done to a term, and learnt from it, before its normal form is made."""
