"""The learners that walk metamazes: one interface, one registry."""
