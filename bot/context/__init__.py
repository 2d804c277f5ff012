"""What a feature is given to work with: the services, one repository, and one permitted command."""
