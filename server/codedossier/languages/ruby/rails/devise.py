"""The routes that `devise_for` draws for each controller: verbs, the end of the URL, the name and the action."""

DEVISE_ROUTES = {
    "sessions": (
        ("GET", "sign_in", "new_{}_session", "new"),
        ("POST", "sign_in", "{}_session", "create"),
        ("DELETE", "sign_out", "destroy_{}_session", "destroy"),
    ),
    "passwords": (
        ("GET", "password/new", "new_{}_password", "new"),
        ("GET", "password/edit", "edit_{}_password", "edit"),
        ("PATCH PUT", "password", "{}_password", "update"),
        ("POST", "password", "{}_password", "create"),
    ),
    "registrations": (
        ("GET", "cancel", "cancel_{}_registration", "cancel"),
        ("GET", "sign_up", "new_{}_registration", "new"),
        ("GET", "edit", "edit_{}_registration", "edit"),
        ("PATCH PUT", "", "{}_registration", "update"),
        ("DELETE", "", "{}_registration", "destroy"),
        ("POST", "", "{}_registration", "create"),
    ),
    "confirmations": (
        ("GET", "confirmation/new", "new_{}_confirmation", "new"),
        ("GET", "confirmation", "{}_confirmation", "show"),
        ("POST", "confirmation", "{}_confirmation", "create"),
    ),
    "unlocks": (
        ("GET", "unlock/new", "new_{}_unlock", "new"),
        ("GET", "unlock", "{}_unlock", "show"),
        ("POST", "unlock", "{}_unlock", "create"),
    ),
}
