"""Conjugate updates, by giving the log posterior the form of the log prior."""

from derive.solver.posterior.joint import log_joint, log_posterior
from derive.solver.posterior.updating import update

__all__ = ["log_joint", "log_posterior", "update"]
