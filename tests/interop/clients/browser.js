// Stands in for $BROWSER where the authorization server asks nothing: it follows the redirect.

await fetch(process.argv[2]);
