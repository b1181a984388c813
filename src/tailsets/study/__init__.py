"""What any study needs: a checked config, jobs tied to their origins, and files that vouch for themselves.

A study is a list of `jobs`. `plan` gives each the digest of its `code`, settings and inputs, and
`execution` runs one. A job writes a `record` under a name that holds the digest, or a file with a fixed
name, such as one of the `tables`, and then a `stamp` holds the digest. Our own study is in workflow/.
"""
