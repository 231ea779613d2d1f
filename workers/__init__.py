"""Job plans, the Celery worker, the scheduler, and a module for each stage."""
